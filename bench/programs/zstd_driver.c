/* Compresses made-up data with every strategy, as a stream and with a trained dictionary. Each result is
   decompressed and compared, and its size and checksum are printed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "zdict.h"
#include "zstd.h"

enum { SIZE = 1 << 21, CAPACITY = ZSTD_COMPRESSBOUND(SIZE), SAMPLES = 400, SAMPLE_SIZE = 500, CHUNK = 10007 };

/* Room for the last run of `generate` to overshoot. */
static char original[SIZE + 4096];
static char packed[CAPACITY];
static char restored[SIZE];

static size_t checked(size_t result) {
    if (ZSTD_isError(result)) {
        fprintf(stderr, "%s\n", ZSTD_getErrorName(result));
        exit(1);
    }
    return result;
}

/* Mostly words, among records, copies from far back, runs of one byte and noise. */
static void generate(void) {
    size_t size = 0;
    while (size < SIZE) {
        uint32_t kind = random_below(200);
        uint32_t length = 4 + random_below(120);
        if (kind < 170) {
            size += random_word(original + size);
            original[size++] = ' ';
        } else if (kind < 190) {
            size += sprintf(original + size, "{\"offset\": %zu, \"length\": %" PRIu32 "}\n", size, length);
        } else if (kind < 198 && size > length) {
            memcpy(original + size, original + random_below(size - length), length);
            size += length;
        } else if (kind == 198) {
            memset(original + size, random_below(256), length);
            size += length;
        } else {
            while (length-- > 0)
                original[size++] = random_below(256);
        }
    }
}

static void report(const char *what, int level, size_t size, size_t packed_size, size_t restored_size) {
    if (restored_size != size || memcmp(original, restored, size) != 0) {
        fprintf(stderr, "%s at level %d does not give the input back\n", what, level);
        exit(1);
    }
    memset(restored, 0, size);
    uint64_t sum = checksum(CHECKSUM_START, packed, packed_size);
    printf("%-10s level %2d %7zu -> %7zu %016" PRIx64 "\n", what, level, size, packed_size, sum);
}

static void in_one_call(int level, size_t size) {
    size_t packed_size = checked(ZSTD_compress(packed, CAPACITY, original, size, level));
    report("one call", level, size, packed_size, checked(ZSTD_decompress(restored, SIZE, packed, packed_size)));
}

static void as_stream(ZSTD_CCtx *compressor, ZSTD_DCtx *decompressor, int level) {
    checked(ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, level));
    checked(ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1));
    checked(ZSTD_CCtx_setParameter(compressor, ZSTD_c_enableLongDistanceMatching, 1));
    checked(ZSTD_CCtx_setParameter(compressor, ZSTD_c_windowLog, 20));
    ZSTD_outBuffer frame = {packed, CAPACITY, 0};
    for (ZSTD_inBuffer input = {original, 0, 0}; input.pos < SIZE;) {
        input.size = input.pos + CHUNK < SIZE ? input.pos + CHUNK : SIZE;
        checked(ZSTD_compressStream2(compressor, &frame, &input, random_below(20) ? ZSTD_e_continue : ZSTD_e_flush));
    }
    checked(ZSTD_endStream(compressor, &frame));
    ZSTD_outBuffer output = {restored, SIZE, 0};
    for (ZSTD_inBuffer input = {packed, 0, 0}; input.pos < frame.pos;) {
        input.size = input.pos + CHUNK < frame.pos ? input.pos + CHUNK : frame.pos;
        checked(ZSTD_decompressStream(decompressor, &output, &input));
    }
    report("stream", level, SIZE, frame.pos, output.pos);
    packed[frame.pos - 1] ^= 1;
    printf("damaged: %s\n", ZSTD_getErrorName(ZSTD_decompress(restored, SIZE, packed, frame.pos)));
}

static void with_dictionary(ZSTD_CCtx *compressor, ZSTD_DCtx *decompressor) {
    static char dictionary[8192];
    size_t sizes[SAMPLES];
    for (size_t index = 0; index < SAMPLES; index++)
        sizes[index] = SAMPLE_SIZE;
    size_t trained = checked(ZDICT_trainFromBuffer(dictionary, sizeof dictionary, original + SIZE / 2, sizes, SAMPLES));
    printf("trained %zu %016" PRIx64 "\n", trained, checksum(CHECKSUM_START, dictionary, trained));
    for (int level = 1; level < 20; level += 3) {
        size_t size = 3000 * level;
        size_t packed_size =
            checked(ZSTD_compress_usingDict(compressor, packed, CAPACITY, original, size, dictionary, trained, level));
        size_t restored_size =
            checked(ZSTD_decompress_usingDict(decompressor, restored, SIZE, packed, packed_size, dictionary, trained));
        report("dictionary", level, size, packed_size, restored_size);
    }
}

int main(void) {
    static const int LEVELS[] = {-5, 1, 2, 3, 5, 6, 8, 12, 13, 16, 18, 19};
    generate();
    for (size_t index = 0; index < COUNT(LEVELS); index++) {
        in_one_call(LEVELS[index], LEVELS[index] < 12 ? SIZE : SIZE / 6);
        in_one_call(LEVELS[index], 300);
    }
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    ZSTD_DCtx *decompressor = ZSTD_createDCtx();
    as_stream(compressor, decompressor, 4);
    with_dictionary(compressor, decompressor);
    ZSTD_freeCCtx(compressor);
    ZSTD_freeDCtx(decompressor);
    return 0;
}
