prompt: Draft a letter about contracts/najem.docx.
agent: letter-writer
expect:
  files: {reports/letter.docx: '30 dni'}
