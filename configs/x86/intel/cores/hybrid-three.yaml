# Arrow Lake H has a third kind of core.
attributes: {core_pmus: "cpu_core,cpu_atom,cpu_lowpower"}
