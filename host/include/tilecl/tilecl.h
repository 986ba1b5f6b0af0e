/* The C interface. It reaches every function through the expression language of docs/jobs.md.
 *
 * A function that can fail returns a status. It gives its result through its last parameter, or null there;
 * what was there is not released. The caller releases each result; releasing null does nothing. Handles keep
 * alive what they need, so they may be released in any order. Any thread may call, but none may use a handle
 * while another changes it. Text is UTF-8. `options` is a JSON object, or null. `names` and `values` each
 * have `count` items. */
#ifndef TILECL_TILECL_H
#define TILECL_TILECL_H

#include <stddef.h>
#include <stdint.h>
#include <tilecl/export.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These are also the exit statuses of the tilecl program. */
typedef int tilecl_status;
#define TILECL_OK 0
#define TILECL_ASSERTION 1   /* A job's assert failed. */
#define TILECL_USAGE 2       /* The caller has to mend something. */
#define TILECL_MACHINE 3     /* No device, a driver's failure, a full disk. */
#define TILECL_CANCELLED 130 /* By tilecl_context_cancel. */

typedef struct tilecl_context tilecl_context;
typedef struct tilecl_value
    tilecl_value; /* None, a number, an array, a sparse matrix, a string or a tuple. */
typedef struct tilecl_program tilecl_program;
typedef struct tilecl_kernel tilecl_kernel;
typedef struct tilecl_job tilecl_job;
typedef struct tilecl_results tilecl_results;

/* The library's release, such as "0.1.0". */
TILECL_API const char* tilecl_version(void);
/* Why this thread's last failed call failed. The text lasts until the thread's next failure. */
TILECL_API const char* tilecl_message(void);

/* The options are "device", "limits" and "tuning", as in docs/devices.md, and the booleans "guard" and
 * "trace", as in docs/debugging.md. `on_notice` may be null. It is called with `user` for as long as the
 * context or anything made from it lives. */
TILECL_API tilecl_status tilecl_context_create(const char* options,
                                               void (*on_notice)(const char* text, void* user), void* user,
                                               tilecl_context** context);
TILECL_API void tilecl_context_release(tilecl_context* context);
/* The name of its strongest device. The text lasts as long as the handle. */
TILECL_API const char* tilecl_context_device(const tilecl_context* context);
/* Starts the reductions and sorts that this thread holds, and waits for all the work that has been started.
 */
TILECL_API tilecl_status tilecl_context_finish(const tilecl_context* context);
/* Makes its calls fail within a second, until it is resumed. Another thread or a signal handler may call it.
 */
TILECL_API void tilecl_context_cancel(const tilecl_context* context);
TILECL_API void tilecl_context_resume(const tilecl_context* context);
/* With the option "trace": a JSON list with each kernel's "name", "launches", "least_seconds",
 * "median_seconds" and "total_seconds" on the device. Release the text with tilecl_text_release. */
TILECL_API tilecl_status tilecl_context_kernel_times(const tilecl_context* context, char** text);

/* Copies items that lie in C order. `dtype` is NumPy's name for their type, such as "float32". */
TILECL_API tilecl_status tilecl_value_from_array(const tilecl_context* context, const char* dtype,
                                                 size_t ndim, const int64_t* shape, const void* items,
                                                 tilecl_value** value);
/* Plain numbers, which take the type of the array that they meet. */
TILECL_API tilecl_status tilecl_value_from_integer(const tilecl_context* context, int64_t number,
                                                   tilecl_value** value);
TILECL_API tilecl_status tilecl_value_from_real(const tilecl_context* context, double number,
                                                tilecl_value** value);
TILECL_API void tilecl_value_release(tilecl_value* value);

/* "none", "number", "array", "sparse", "string" or "tuple". Expressions such as "t[0]" take a value apart. */
TILECL_API const char* tilecl_value_kind(const tilecl_value* value);
/* The type of a number or of a matrix's or an array's items; otherwise null. */
TILECL_API const char* tilecl_value_dtype(const tilecl_value* value);
/* A tuple has one axis, and what is neither that nor an array or a matrix has none. */
TILECL_API size_t tilecl_value_ndim(const tilecl_value* value);
/* -1 if there is no such axis. */
TILECL_API int64_t tilecl_value_extent(const tilecl_value* value, size_t axis);
/* Starts computing the value's arrays and keeps their items, so that later uses do not compute them again. */
TILECL_API tilecl_status tilecl_value_compute(const tilecl_value* value);
/* Copies an array's items, or a number, out in C order, cast to `dtype`. `bytes` has to be their size. */
TILECL_API tilecl_status tilecl_value_read(const tilecl_value* value, const char* dtype, void* items,
                                           size_t bytes);
/* Any value as JSON. Release the text with tilecl_text_release. */
TILECL_API tilecl_status tilecl_value_json(const tilecl_value* value, char** text);
TILECL_API void tilecl_text_release(char* text);

/* Evaluates an expression such as "sum(x * y)". Element-wise work is put off until something needs it. */
TILECL_API tilecl_status tilecl_eval(const tilecl_context* context, const char* expression, size_t count,
                                     const char* const* names, tilecl_value* const* values,
                                     tilecl_value** result);

/* The options are those of a job's input or output, except the ones for paths and categories. */
TILECL_API tilecl_status tilecl_load(const tilecl_context* context, const char* path, const char* options,
                                     tilecl_value** value);
TILECL_API tilecl_status tilecl_save(const tilecl_value* value, const char* path, const char* options);

/* Compiles OpenCL C. The options are "defines", "include" and "options", as in a job's kernel step. */
TILECL_API tilecl_status tilecl_program_from_file(const tilecl_context* context, const char* path,
                                                  const char* options, tilecl_program** program);
TILECL_API tilecl_status tilecl_program_from_text(const tilecl_context* context, const char* source,
                                                  const char* options, tilecl_program** program);
TILECL_API void tilecl_program_release(tilecl_program* program);

/* `launch` is a JSON object with the keys "args", "global", "local", "offset", "split" and "blocks" of a
 * job's kernel step. */
TILECL_API tilecl_status tilecl_kernel_create(const tilecl_program* program, const char* name,
                                              const char* launch, tilecl_kernel** kernel);
/* Enqueues the launch, whose expressions use these names. A value that the kernel writes holds the writes
 * afterwards. The call counts as changing all its values, so no handle may be given twice, or be in use on
 * another thread. Evaluating a bare name gives a second handle without copying the items. */
TILECL_API tilecl_status tilecl_kernel_run(const tilecl_kernel* kernel, size_t count,
                                           const char* const* names, tilecl_value* const* values);
TILECL_API void tilecl_kernel_release(tilecl_kernel* kernel);

/* Paths in `json` are relative to `folder`, or, if that is null, to the working folder. */
TILECL_API tilecl_status tilecl_job_from_file(const char* path, tilecl_job** job);
TILECL_API tilecl_status tilecl_job_from_text(const char* json, const char* folder, tilecl_job** job);
TILECL_API void tilecl_job_release(tilecl_job* job);
/* Each replaces the path of an input or an output that the job declares. */
TILECL_API tilecl_status tilecl_job_set_input(tilecl_job* job, const char* name, const char* path);
TILECL_API tilecl_status tilecl_job_set_output(tilecl_job* job, const char* name, const char* path);
/* Runs the steps and writes the outputs. The values replace params and inputs. `results` may be null. */
TILECL_API tilecl_status tilecl_job_run(const tilecl_job* job, const tilecl_context* context, size_t count,
                                        const char* const* names, tilecl_value* const* values,
                                        tilecl_results** results);
/* The same with the options "checkpoint", a folder, and "checkpoint_every", in seconds, as in
 * docs/long-runs.md. Either callback may be null, and gets `user`. `on_print` gets the line of each "print"
 * step, which otherwise is a notice. Once `should_suspend` gives other than 0, a run with checkpoints writes
 * one and ends as TILECL_CANCELLED; it is asked often, and must not call tilecl. */
TILECL_API tilecl_status tilecl_job_run_with(const tilecl_job* job, const tilecl_context* context,
                                             const char* options,
                                             void (*on_print)(const char* line, void* user),
                                             int (*should_suspend)(void* user), void* user, size_t count,
                                             const char* const* names, tilecl_value* const* values,
                                             tilecl_results** results);
/* As `tilecl tune JOB`. The options are "seconds" and "tolerance". The text is a JSON list with each trial's
 * "step", "defines", "seconds", "fault" and "is_best"; release it with tilecl_text_release. */
TILECL_API tilecl_status tilecl_job_tune(const tilecl_job* job, const tilecl_context* context,
                                         const char* options, size_t count, const char* const* names,
                                         tilecl_value* const* values, char** text);
/* One of the job's outputs, or of the names under "print". */
TILECL_API tilecl_status tilecl_results_get(const tilecl_results* results, const char* name,
                                            tilecl_value** value);
TILECL_API void tilecl_results_release(tilecl_results* results);

#ifdef __cplusplus
}
#endif

#endif
