include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
pmux_add_module(writers html SOURCES data.c html.c series.c tables.c timeline.c LIBRARIES m)
pmux_embed(writers_html page_template page/report.html)
pmux_embed(writers_html page_style ${PROJECT_SOURCE_DIR}/lib/render/theme.css page/report.css)
pmux_embed(writers_html page_script page/common.js page/model.js page/verdict.js page/tree.js
           page/table.js page/tracks.js page/timeline.js page/roofline.js page/main.js)
