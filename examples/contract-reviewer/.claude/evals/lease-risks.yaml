prompt: Review contracts/najem.docx.
agent: contract-reviewer
expect:
  answer: ['"notice_days":\s*90', 'przedłuża']
