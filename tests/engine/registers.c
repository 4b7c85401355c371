/* NVIDIA's compiler moves a whole struct from registers to memory if one loop over
 * it is not unrolled. The lists stay right, but take three times as long. */
#include "opencl/program.h"
#include "stream.h"

extern const char pxl_select_source[];
static const PxlProgramSource source = {
  "select",
  pxl_select_source,
  { { "append", FALSE }, { "mark", FALSE } },
};

static void
selecting_keeps_all_in_registers (gconstpointer format)
{
  PxlRule rule = { .layout = ((const PxlFormat *) format)->layout,
    .difference = PXL_DIFFERENCE_NONE };
  PxlDevice *device = get_device ();
  PxlProgram program = { 0 };
  gsize group_size;

  if (!device)
    return;
  if (!g_str_has_prefix (device->name, "NVIDIA")) {
    g_test_skip ("Only NVIDIA's driver says what a kernel keeps in memory");
    return;
  }
  if (format == RGB) {
    rule.reduce = PXL_REDUCE_MAX;
    rule.offset_bytes[1] = 1;
    rule.offset_bytes[2] = 2;
  }
  group_size = pxl_program_first_group_size (device, 0);
  g_assert_true (pxl_program_load (
      &program, &source, device, &rule, FALSE, &group_size, NULL));
  for (guint k = 0; source.kernels[k].name; k++) {
    cl_ulong bytes = 1;

    g_assert_true (CL_CALL (NULL, clGetKernelWorkGroupInfo,
        program.kernels[k].handle, device->id, CL_KERNEL_PRIVATE_MEM_SIZE,
        sizeof bytes, &bytes, NULL));
    g_assert_cmpuint (bytes, ==, 0);
  }
  pxl_program_clear (&program);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/selecting_keeps_all_in_registers", "gray8", GRAY8,
      selecting_keeps_all_in_registers);
  add_test ("/selecting_keeps_all_in_registers", "gray16", GRAY16,
      selecting_keeps_all_in_registers);
  add_test ("/selecting_keeps_all_in_registers", "rgb", RGB,
      selecting_keeps_all_in_registers);
  return g_test_run ();
}
