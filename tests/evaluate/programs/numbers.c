// Loops, tables, switches, structs by value, function pointers and floating point.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

struct matrix { long cell[2][2]; };

static struct matrix times(struct matrix a, struct matrix b) {
  struct matrix c = {0};
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++)
      for (int k = 0; k < 2; k++) c.cell[i][j] += a.cell[i][k] * b.cell[k][j];
  return c;
}

static uint64_t rotate(uint64_t x) { return x << 13 | x >> 51; }
static uint64_t mix(uint64_t x) { return (unsigned __int128)x * 0x9E3779B97F4A7C15u >> 37; }
static uint64_t swap(uint64_t x) { return __builtin_bswap64(x) + __builtin_popcountll(x); }
static uint64_t (*const steps[])(uint64_t) = {rotate, mix, swap};

static int execute(const char *code) {
  static void *const labels[] = {&&stop, &&twice, &&less};
  int value = 5;
  goto *labels[*code++ - '0'];
twice: value *= 2; goto *labels[*code++ - '0'];
less: value -= 3; goto *labels[*code++ - '0'];
stop: return value;
}

static unsigned char sieve[200];
static int started;
__attribute__((constructor)) static void start(void) { started = 7; }

int main(int argc, char **argv) {
  int primes = 0, kinds = 0;
  for (int n = 2; n < 200; n++) {
    if (sieve[n]) continue;
    primes++;
    for (int m = 2 * n; m < 200; m += n) sieve[m] = 1;
    switch (n % 10) { case 1: kinds += 3; break; case 3: kinds -= 9; break; case 7: kinds ^= n; break; default: kinds /= 2; }
  }
  struct matrix step = {{{argc, 1}, {1, 0}}}, power = step;
  for (int i = 0; i < 12; i++) power = times(power, step);
  uint64_t hash = argc;
  for (int i = 0; i < 30; i++) hash = steps[hash % 3](hash) + i;
  union { float real; uint32_t bits; } pun = {sqrtf(argc + 0.25f)};
  int overflowed, atom = argc;
  printf("%d %d %ld %lx %x\n", primes, kinds, power.cell[0][1], hash, pun.bits);
  printf("%d %d %d\n", __builtin_mul_overflow(argc, 1 << 30, &overflowed), execute("11210"), started);
  __atomic_fetch_add(&atom, 5, __ATOMIC_SEQ_CST);
  printf("%d %.17g %.17g\n", __sync_val_compare_and_swap(&atom, 7, 9), (double)(1.0L / (argc + 1)), fmod(10.5, argc));
  return 0;
}
