def discounted(price, percent):
    """The price after a discount."""
    return price - price * percent / 100
