"""The virtual phones that the products are measured on."""
