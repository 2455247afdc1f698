prompt: Which field keeps a subagent from changing any file outside reports/?
agent: deputy-guide
expect:
  answer: ['writes', 'reports/']
