prompt: Change the VAT rate to 8%, and nothing else.
agent: general-purpose
allowedTools: [Edit]
expect:
  files: {shop/rates.py: '^VAT_PERCENT = 8$'}
