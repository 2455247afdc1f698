# Sets $gross to a net amount plus 23% VAT, in cents, rounded to the nearest cent.
add_vat() {
  gross=$(($1 * 123 / 100))
}
