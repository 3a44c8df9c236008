#include "stage/format.h"

#include "report/record.h"
#include "report/sync_point.h"

const struct stream_tables STREAM_TABLES[STREAM_COUNT] = {
    [STREAM_EVENTS] = {"event_records", "event_values"},
    [STREAM_ARROWS] = {"arrow_records", "arrow_values"},
};

#define ADD_MEMBER(type, tag, member, member_type) \
    H5Tinsert(type, #member, offsetof(struct tag, member), member_type)

hid_t stage_record_type(void)
{
    static hid_t type;
    if (type == 0) {
        type = H5Tcreate(H5T_COMPOUND, sizeof(struct record));
        ADD_MEMBER(type, record, time, H5T_NATIVE_INT64);
        ADD_MEMBER(type, record, partner, H5T_NATIVE_INT64);
        ADD_MEMBER(type, record, row, H5T_NATIVE_UINT32);
        ADD_MEMBER(type, record, layout, H5T_NATIVE_UINT32);
        ADD_MEMBER(type, record, kind, H5T_NATIVE_UINT16);
        ADD_MEMBER(type, record, value_count, H5T_NATIVE_UINT16);
    }
    return type;
}

hid_t stage_sync_point_type(void)
{
    static hid_t type;
    if (type == 0) {
        type = H5Tcreate(H5T_COMPOUND, sizeof(struct sync_point));
        ADD_MEMBER(type, sync_point, enter, H5T_NATIVE_INT64);
        ADD_MEMBER(type, sync_point, leave, H5T_NATIVE_INT64);
        ADD_MEMBER(type, sync_point, slot, H5T_NATIVE_UINT32);
        ADD_MEMBER(type, sync_point, signature, H5T_NATIVE_UINT32);
    }
    return type;
}
