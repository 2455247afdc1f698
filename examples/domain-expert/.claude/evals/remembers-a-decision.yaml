prompt: How do we store money? Remember the answer.
agent: domain-expert
expect:
  answer: [grosz]
  command: grep -rq grosz .claude/agent-memory/domain-expert
