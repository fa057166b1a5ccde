// Stands for the build that Fedora gives OpenBLAS's usual name. cltare must pass it over, so it needs no
// more.
extern "C" int openblas_get_parallel() {
  return 0;
}
