prompt: Who is our best customer, and for how much?
expect:
  delegatesTo: [sales-analyst]
  answer: ['Piekarnia Żytko', '5\D?050']
