prompt: Which October 2026 invoices are unpaid?
expect:
  delegatesTo: [invoice-reconciler]
  answer: ['FV/43', '861']
  files: {reports/2026-10.md: 'FV/43'}
  judge: The payment from Księgarnia Pod Dębem, which names no invoice, is marked as an uncertain match.
