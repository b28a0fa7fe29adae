def is_prime(n):
    """Return whether n is prime."""
    


print([n for n in range(30) if is_prime(n)])
