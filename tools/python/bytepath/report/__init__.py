"""`bytepath report`: one self-contained page."""
