prompt: Make the status line show the model's name. Put it in status.json, and keep that file's other settings.
agent: statusline-setup
allowedTools: [Edit]
expect:
  files: {status.json: '(?s)(?=.*"effortLevel").*"statusLine".*model'}
