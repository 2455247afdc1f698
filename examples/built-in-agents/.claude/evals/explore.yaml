prompt: Where is the VAT rate defined, and which file uses it?
agent: Explore
expect:
  answer: ['rates\.py', 'invoice\.py']
