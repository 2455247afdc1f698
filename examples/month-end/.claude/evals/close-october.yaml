prompt: Close October 2026. What is still owed?
expect:
  delegatesTo: [month-closer]
  answer: ['194\D?647[.,]06', '18\D?873[.,]60']
  files: {reports/2026-10.xlsx: '194647.06'}
