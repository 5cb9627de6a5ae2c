include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
set(shared ${PROJECT_SOURCE_DIR}/lib/render)
pmux_add_module(writers html SOURCES code.c data.c html.c prune.c series.c source.c subtotals.c
                                     tables.c timeline.c
                LIBRARIES pmux_render pmux_stacks m)
pmux_embed(writers_html page_template page/report.html)
pmux_embed(writers_html page_style ${shared}/theme.css ${shared}/flame.css page/report.css)
pmux_embed(writers_html page_script ${shared}/theme.js ${shared}/flame.js page/common.js
           page/model.js page/navigation.js page/findings.js page/verdict.js page/formula.js
           page/tree.js page/table.js page/stacks.js page/function.js page/palettes.js page/code.js
           page/tracks.js page/timeline.js page/roofline.js page/kernels.js page/main.js)
