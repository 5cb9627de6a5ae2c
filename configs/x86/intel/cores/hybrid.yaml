# For planning on another host. A live machine is asked.
attributes: {core_pmus: "cpu_core,cpu_atom"}
