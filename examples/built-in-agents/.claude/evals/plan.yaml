prompt: Plan how to let each invoice line have a VAT rate of its own.
agent: Plan
expect:
  answer: ['invoice\.py']
  judge: It gives steps in order, names the files, and mentions rounding.
