prompt: Have discount.py reviewed. Can the price after a discount be wrong or negative?
expect:
  delegatesTo: [code-reviewer]
  answer: ['discount\.py', '100']
  judge: It says that a percentage over 100 gives a negative price.
