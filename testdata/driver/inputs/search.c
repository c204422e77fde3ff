const char* skip(const char* p) {
  while (*p > 32) p++;
  return p;
}
