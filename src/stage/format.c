#include "stage/format.h"

#include "report/operation.h"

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
        ADD_MEMBER(type, record, name, H5T_NATIVE_UINT32);
    }
    return type;
}

hid_t stage_operation_type(void)
{
    static hid_t type;
    if (type == 0) {
        type = H5Tcreate(H5T_COMPOUND, sizeof(struct operation));
        ADD_MEMBER(type, operation, call.start, H5T_NATIVE_INT64);
        ADD_MEMBER(type, operation, call.end, H5T_NATIVE_INT64);
        ADD_MEMBER(type, operation, wait.start, H5T_NATIVE_INT64);
        ADD_MEMBER(type, operation, wait.end, H5T_NATIVE_INT64);
        ADD_MEMBER(type, operation, size, H5T_NATIVE_INT64);
        ADD_MEMBER(type, operation, order, H5T_NATIVE_UINT32);
        ADD_MEMBER(type, operation, row, H5T_NATIVE_UINT32);
        ADD_MEMBER(type, operation, wait_row, H5T_NATIVE_UINT32);
        ADD_MEMBER(type, operation, communicator, H5T_NATIVE_UINT32);
        ADD_MEMBER(type, operation, peer, H5T_NATIVE_INT32);
        ADD_MEMBER(type, operation, tag, H5T_NATIVE_INT32);
        ADD_MEMBER(type, operation, kind, H5T_NATIVE_UINT16);
        ADD_MEMBER(type, operation, style, H5T_NATIVE_UINT16);
        ADD_MEMBER(type, operation, meetings, H5T_NATIVE_UINT32);
        ADD_MEMBER(type, operation, replies, H5T_NATIVE_UINT32);
        ADD_MEMBER(type, operation, last_send, H5T_NATIVE_INT64);
    }
    return type;
}
