include:
  - {file: ../events/fabric.yaml, lazy: true}
metrics:
  - name: DRAM_Bandwidth
    expr: 64 * (dram_channel_data_controller_0 + dram_channel_data_controller_1 +
      dram_channel_data_controller_2 + dram_channel_data_controller_3 +
      dram_channel_data_controller_4 + dram_channel_data_controller_5 +
      dram_channel_data_controller_6 + dram_channel_data_controller_7) / duration_time
    unit: GB/s
    description: Traffic to and from DRAM, of the whole machine, with one NUMA node in each socket
    groups: [dram]
