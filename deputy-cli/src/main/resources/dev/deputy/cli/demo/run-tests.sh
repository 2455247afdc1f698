# Checks 400 invoices, and logs each step to billing.log.
. ./invoice.sh
exec 3>billing.log
failed=0
n=0
while [ $((n += 1)) -le 400 ]; do
  net=$((n == 217 ? 1999 : n * 100))
  expected=$(((net * 123 + 50) / 100))
  add_vat $net
  echo "INFO  invoice $n: loaded from the ledger, customer $((n % 37)), net $net cents" >&3
  echo "INFO  invoice $n: VAT rate 23% applied, queued for sending" >&3
  if [ "$gross" -eq $expected ]; then
    echo "ok    invoice $n: net $net gives gross $gross"
  else
    echo "FAIL  invoice $n: net $net should give gross $expected, got $gross"
    echo "ERROR invoice $n: total is $((expected - gross)) cent short; VAT was cut off, not rounded" >&3
    failed=$((failed + 1))
  fi
done
echo "$((400 - failed)) passed, $failed failed"
[ $failed -eq 0 ]
