def is_even(n):
    if not isinstance(n, int):
        raise TypeError("n must be an integer")
    return n % 2 == 0


def is_prime(n):
    if not isinstance(n, int):
        raise Ty
    return n > 1 and all(n % divisor for divisor in range(2, n))
