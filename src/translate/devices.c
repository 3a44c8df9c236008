#include "translate/devices.h"

#include "base/text.h"
#include "report/limits.h"
#include "translate/capture.h"

#include <ctype.h>
#include <string.h>

static uint32_t add_gpu(struct devices *devices, int64_t index, const char *uuid, const char *bus,
                        const char *name, int64_t default_ordinal)
{
    /* Old reports give every GPU a UUID of zeros. */
    bool real_uuid = uuid != NULL && uuid[strspn(uuid, "0-")] != '\0';
    array_push(&devices->default_ordinals, default_ordinal);
    return report_add_gpu(devices->report, index, real_uuid ? uuid : NULL, bus, name);
}

static uint32_t gpu_with_index(struct devices *devices, int64_t index, const char *uuid_if_new)
{
    for (uint32_t i = 0; i < devices->report->gpus.count; i++) {
        if (devices->report->gpus.items[i].index == index)
            return i;
    }
    return add_gpu(devices, index, uuid_if_new, NULL, NULL, -1);
}

enum { GPU_ID, GPU_OLD_ID, GPU_UUID, GPU_BUS, GPU_NAME, GPU_ORDINAL };
static const char *const GPU_COLUMNS[] = {
    [GPU_ID] = "?id",
    [GPU_OLD_ID] = "?deviceId",
    [GPU_UUID] = "?uuid",
    [GPU_BUS] = "?busLocation",
    [GPU_NAME] = "?name",
    [GPU_ORDINAL] = "?cuDevice",
    NULL,
};

static int read_gpu(void *context, cells *row)
{
    struct devices *devices = context;
    add_gpu(devices, cell_integer_or(row, GPU_ID, cell_integer(row, GPU_OLD_ID)),
            cell_text(row, GPU_UUID), cell_text(row, GPU_BUS), cell_text(row, GPU_NAME),
            cell_integer_or(row, GPU_ORDINAL, -1));
    return limits_check(devices->report, devices->error);
}

enum { DEVICE_PID, DEVICE_ORDINAL, DEVICE_GPU, DEVICE_UUID };
static const char *const DEVICE_COLUMNS[] = {
    [DEVICE_PID] = "pid",
    [DEVICE_ORDINAL] = "cudaId",
    [DEVICE_GPU] = "?gpuId",
    [DEVICE_UUID] = "?uuid",
    NULL,
};

static int read_device(void *context, cells *row)
{
    struct devices *devices = context;
    int64_t key[] = {cell_integer(row, DEVICE_PID), cell_integer(row, DEVICE_ORDINAL)};
    if (!cell_is_null(row, DEVICE_GPU) &&
        dictionary_add(&devices->keys, key, sizeof key) == devices->gpu_of_key.count) {
        uint32_t gpu =
            gpu_with_index(devices, cell_integer(row, DEVICE_GPU), cell_text(row, DEVICE_UUID));
        array_push(&devices->gpu_of_key, gpu);
    }
    return limits_check(devices->report, devices->error);
}

int devices_read(struct devices *devices, struct database *database, struct report *report)
{
    static const struct scan GPUS = {"TARGET_INFO_GPU", GPU_COLUMNS, NULL, read_gpu};
    static const struct scan DEVICES = {"TARGET_INFO_CUDA_DEVICE", DEVICE_COLUMNS, NULL,
                                        read_device};
    *devices = (struct devices){.report = report, .error = database->error};
    devices->visible = capture_variable(database, "CUDA_VISIBLE_DEVICES");
    if (database_scan(database, &GPUS, devices) < 0)
        return -1;
    return database_scan(database, &DEVICES, devices);
}

static uint32_t gpu_with_default_ordinal(const struct devices *devices, int64_t ordinal)
{
    for (uint32_t i = 0; ordinal >= 0 && i < devices->default_ordinals.count; i++) {
        if (devices->default_ordinals.items[i] == ordinal)
            return i;
    }
    return NO_INDEX;
}

/* The GPU that this place in CUDA_VISIBLE_DEVICES names, by number or by the start of its UUID. */
static uint32_t visible_gpu(const struct devices *devices, int64_t ordinal)
{
    const char *entry = devices->visible;
    for (int64_t place = 0; entry != NULL && place < ordinal; place++)
        entry = *entry != '\0' ? strchr(entry + 1, ',') : NULL;
    if (entry == NULL)
        return NO_INDEX;
    entry += strspn(entry, ", ");

    if (isdigit((unsigned char)*entry))
        return gpu_with_default_ordinal(devices, strtoll(entry, NULL, 10));
    if (!text_starts_with(entry, "GPU-"))
        return NO_INDEX;
    entry += strlen("GPU-");
    for (uint32_t i = 0; i < devices->report->gpus.count; i++) {
        if (strncmp(devices->report->gpus.items[i].uuid, entry, strcspn(entry, ",")) == 0)
            return i;
    }
    return NO_INDEX;
}

/* Exports from before 2025 have no table of each process's devices. */
static uint32_t assume_gpu(struct devices *devices, int64_t ordinal)
{
    uint32_t gpu = visible_gpu(devices, ordinal);
    if (gpu == NO_INDEX)
        gpu = gpu_with_default_ordinal(devices, ordinal);
    if (gpu == NO_INDEX)
        gpu = gpu_with_index(devices, ordinal, NULL);
    devices->report->gpus.items[gpu].assumed = true;
    return gpu;
}

uint32_t devices_gpu(struct devices *devices, int64_t pid, int64_t ordinal)
{
    int64_t key[] = {pid, ordinal};
    uint32_t index = dictionary_add(&devices->keys, key, sizeof key);
    if (index == devices->gpu_of_key.count) {
        uint32_t gpu = assume_gpu(devices, ordinal);
        array_push(&devices->gpu_of_key, gpu);
    }
    return devices->gpu_of_key.items[index];
}

uint32_t devices_gpu_with_index(struct devices *devices, int64_t index)
{
    return gpu_with_index(devices, index, NULL);
}

void devices_free(struct devices *devices)
{
    array_free(&devices->default_ordinals);
    array_free(&devices->gpu_of_key);
    dictionary_free(&devices->keys);
    free(devices->visible);
}
