"""Times the product through each of its interfaces."""
