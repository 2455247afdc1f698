prompt: The sites are down, so use the saved pages in site/. What does Ledgerly's Solo plan cost now?
agent: market-researcher
expect:
  answer: ['49']
  judge: It gives 49 zł as today's price, and not the struck-out 59 zł.
