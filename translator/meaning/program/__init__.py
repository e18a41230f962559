"""The finished program: roles, names, arguments in order, and the reasons for them."""
