# Synthetic shifts of scikit-learn's digits; needs no download.
name: digits
