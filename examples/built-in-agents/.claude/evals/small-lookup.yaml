prompt: What is the VAT rate in shop/rates.py?
expect:
  answer: ['23']
  maxUsd: 0.05
