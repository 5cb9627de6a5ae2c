/* Gives every public type and function a symbol, for abidiff. List new ones here. */
#include <pmux/backend.h>
#include <pmux/plugin.h>
#include <pmux/pmux.h>

#define FUNCTION(name) __typeof__(name) *function_##name
#define STRUCT(name) struct pmux_##name *struct_##name
#define ENUM(name) enum pmux_##name enum_##name

FUNCTION(pmux_backend_entry);
FUNCTION(pmux_plugin_entry);
FUNCTION(pmux_begin);
FUNCTION(pmux_end);
FUNCTION(pmux_register);
FUNCTION(pmux_begin_handle);
FUNCTION(pmux_end_handle);
FUNCTION(pmux_pause);
FUNCTION(pmux_resume);
FUNCTION(pmux_current_region);
FUNCTION(pmux_configure);
FUNCTION(pmux_read);
FUNCTION(pmux_write_report);
FUNCTION(pmux_last_error);
STRUCT(target);
STRUCT(open_request);
STRUCT(group);
STRUCT(backend);
STRUCT(fit_extension);
STRUCT(constants_extension);
STRUCT(launch);
STRUCT(late_plan);
STRUCT(record_request);
STRUCT(record_extension);
STRUCT(discover_extension);
STRUCT(finding);
STRUCT(diagnose_extension);
STRUCT(error);
STRUCT(device);
STRUCT(counter);
STRUCT(reading);
STRUCT(series);
STRUCT(row);
STRUCT(frame);
STRUCT(record);
STRUCT(sink);
STRUCT(pair);
STRUCT(event);
STRUCT(host);
STRUCT(plugin);
STRUCT(import_extension);
STRUCT(convert_extension);
STRUCT(column);
STRUCT(cell);
STRUCT(spread);
STRUCT(label);
STRUCT(table);
STRUCT(report);
STRUCT(output);
STRUCT(write_extension);
STRUCT(store_extension);
STRUCT(symbols_extension);
STRUCT(demangle_extension);
ENUM(target_kind);
ENUM(target_flags);
ENUM(smt);
ENUM(role);
ENUM(record_flags);
ENUM(status);
ENUM(level);
ENUM(device_kind);
ENUM(device_flags);
ENUM(type);
ENUM(kind);
ENUM(scope);
ENUM(counter_flags);
ENUM(row_flags);
ENUM(record_kind);
ENUM(column_kind);
ENUM(column_flags);
ENUM(cell_flags);
ENUM(table_flags);
ENUM(output_flags);
ENUM(write_flags);
ENUM(read_result);
STRUCT(user_state);
ENUM(record_marks);
ENUM(frame_flags);
