"""Training the LSTM on the tuning lists."""
