# The data fabric of Zen 2 and Zen 3 servers.
events:
  - name: dram_channel_data_controller_0
    encoding: event=0x7,umask=0x38
    description: Lines read or written on channel 0
    attributes: {pmu: amd_df}
  - name: dram_channel_data_controller_1
    encoding: event=0x47,umask=0x38
    description: Lines read or written on channel 1
    attributes: {pmu: amd_df}
  - name: dram_channel_data_controller_2
    encoding: event=0x87,umask=0x38
    description: Lines read or written on channel 2
    attributes: {pmu: amd_df}
  - name: dram_channel_data_controller_3
    encoding: event=0xc7,umask=0x38
    description: Lines read or written on channel 3
    attributes: {pmu: amd_df}
  - name: dram_channel_data_controller_4
    encoding: event=0x107,umask=0x38
    description: Lines read or written on channel 4
    attributes: {pmu: amd_df}
  - name: dram_channel_data_controller_5
    encoding: event=0x147,umask=0x38
    description: Lines read or written on channel 5
    attributes: {pmu: amd_df}
  - name: dram_channel_data_controller_6
    encoding: event=0x187,umask=0x38
    description: Lines read or written on channel 6
    attributes: {pmu: amd_df}
  - name: dram_channel_data_controller_7
    encoding: event=0x1c7,umask=0x38
    description: Lines read or written on channel 7
    attributes: {pmu: amd_df}
