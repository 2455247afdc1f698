prompt: What is open with Żytko?
expect:
  delegatesTo: [crm]
  answer: ['(?i)second oven', '48\D?000']
