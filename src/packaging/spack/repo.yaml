repo:
  namespace: nsys2prv
