"""What the lab explains: worked steps and the coach. It knows nothing of the window."""
