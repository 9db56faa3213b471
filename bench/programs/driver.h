/* What the drivers share: a fixed random sequence, made-up words, and a checksum. */
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECKSUM_START UINT64_C(0xcbf29ce484222325)

static uint32_t random_below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(state >> 32) % limit;
}

/* Writes at most 12 letters, with no terminator, and returns how many. Some syllables are far commoner than others. */
static size_t random_word(char *word) {
    size_t length = 0;
    for (uint32_t syllables = 1 + random_below(6); syllables > 0; syllables--) {
        word[length++] = "tnsrlkmdpgbv"[random_below(1 + random_below(12))];
        word[length++] = "eaoiu"[random_below(1 + random_below(5))];
    }
    return length;
}

/* FNV-1a. */
static uint64_t checksum(uint64_t sum, const void *data, size_t size) {
    const unsigned char *bytes = data;
    for (size_t index = 0; index < size; index++)
        sum = (sum ^ bytes[index]) * UINT64_C(0x100000001b3);
    return sum;
}
