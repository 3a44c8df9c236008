#include "encoding/diagnostics.h"

#include "base/memory.h"

#include <string.h>

const char *const DIAGNOSIS_KEYS[DIAGNOSIS_COUNT] = {
    [DIAGNOSIS_LOSS] = "loss",
    [DIAGNOSIS_POSSIBLE_LOSS] = "possible_loss",
    [DIAGNOSIS_NOISE] = "noise",
};

enum diagnosis diagnosis_of(const char *text)
{
    /* The first that fits decides. */
    static const struct {
        const char *words;
        enum diagnosis diagnosis;
    } SIGNS[] = {
        {"decrease sampling rate", DIAGNOSIS_NOISE}, /* CPU samples, which are not translated */
        {"dropped: 0", DIAGNOSIS_NOISE},
        {"dropped", DIAGNOSIS_LOSS},
        {"were lost", DIAGNOSIS_LOSS},
        {"overflow", DIAGNOSIS_LOSS},
        {"detected incomplete", DIAGNOSIS_LOSS},
        {"allocate CUPTI buffers", DIAGNOSIS_LOSS},
        {"might have been collected", DIAGNOSIS_POSSIBLE_LOSS},
        {"CUPTI events might be missing", DIAGNOSIS_POSSIBLE_LOSS},
        {"might have not been started correctly", DIAGNOSIS_POSSIBLE_LOSS},
        {"injection initialization failed", DIAGNOSIS_POSSIBLE_LOSS},
    };
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        if (strcasestr(text, SIGNS[i].words) != NULL)
            return SIGNS[i].diagnosis;
    }
    return DIAGNOSIS_NOISE;
}
