#include "job/remarks.h"

void remarks_free(struct remarks *remarks)
{
    for (size_t i = 0; i < remarks->bad.count; i++) {
        free(remarks->bad.items[i].path);
        free(remarks->bad.items[i].cause);
    }
    array_free(&remarks->bad);
    buffer_free(&remarks->warnings);
    buffer_free(&remarks->notes);
}
