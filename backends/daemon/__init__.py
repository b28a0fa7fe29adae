"""One engine process for each user, which serves the backend interface over a local socket."""
