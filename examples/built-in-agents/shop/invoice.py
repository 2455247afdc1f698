from rates import VAT_PERCENT


def gross(net_lines):
    """The total in grosze, rounded once."""
    return round(sum(net_lines) * (100 + VAT_PERCENT) / 100)
