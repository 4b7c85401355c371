/* Stands in for CUDA's driver. An address on its GPU is one on the host with the top
 * bit set, so code that reads it directly crashes. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ON_GPU ((uint64_t) 1 << 63)
#define INVALID_VALUE 1
#define EXPORTED __attribute__ ((visibility ("default")))

/* For the tests. */
EXPORTED void *last_stream;

EXPORTED int cuPointerGetAttribute (int *device, int attribute, uint64_t at);
EXPORTED int cuMemcpyAsync (void *to, uint64_t from, size_t n, void *stream);

int
cuPointerGetAttribute (int *device, int attribute, uint64_t at)
{
  *device = 0;
  return at & ON_GPU ? 0 : INVALID_VALUE;
}

int
cuMemcpyAsync (void *to, uint64_t from, size_t n, void *stream)
{
  last_stream = stream;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's addresses are numbers. */
  memcpy (to, (const void *) (uintptr_t) (from & ~ON_GPU), n);
  return 0;
}

#define ANSWER(name, status) \
  EXPORTED int name (void);  \
  int name (void)            \
  {                          \
    return status;           \
  }

/* clang-format off */
ANSWER (cuCtxPopCurrent_v2, 0)
ANSWER (cuCtxPushCurrent_v2, 0)
ANSWER (cuDevicePrimaryCtxRelease_v2, 0)
ANSWER (cuDevicePrimaryCtxRetain, 0)
ANSWER (cuStreamSynchronize, 0)
/* It shares no memory with OpenCL. */
ANSWER (cuDeviceGetUuid, INVALID_VALUE)
ANSWER (cuMemAddressFree, INVALID_VALUE)
ANSWER (cuMemAddressReserve, INVALID_VALUE)
ANSWER (cuMemCreate, INVALID_VALUE)
ANSWER (cuMemExportToShareableHandle, INVALID_VALUE)
ANSWER (cuMemGetAllocationGranularity, INVALID_VALUE)
ANSWER (cuMemMap, INVALID_VALUE)
ANSWER (cuMemRelease, INVALID_VALUE)
ANSWER (cuMemSetAccess, INVALID_VALUE)
ANSWER (cuMemUnmap, INVALID_VALUE)
