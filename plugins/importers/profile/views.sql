CREATE VIEW parts(part, rank, host) AS
SELECT call, (SELECT text FROM strings WHERE id = rank), (SELECT text FROM strings WHERE id = host)
FROM raw_parts UNION ALL SELECT 0, NULL, NULL;

CREATE VIEW facts AS
SELECT p.*, k.text AS key, v.text AS value
FROM raw_facts f JOIN parts p USING (part)
LEFT JOIN strings k ON k.id = f.key LEFT JOIN strings v ON v.id = f.value;

CREATE VIEW notes AS
SELECT p.*, CASE WHEN level < 2 THEN 'note' ELSE 'warning' END AS level, t.text
FROM raw_notes n JOIN parts p USING (part) LEFT JOIN strings t ON t.id = n.text;

CREATE VIEW devices AS
SELECT p.*, n.text AS name, CASE kind WHEN 1 THEN 'cpu' WHEN 2 THEN 'gpu' ELSE 'other' END AS kind,
  i.text AS id, t.text AS description
FROM raw_devices d JOIN parts p USING (part) LEFT JOIN strings n ON n.id = d.name
LEFT JOIN strings i ON i.id = d.id LEFT JOIN strings t ON t.id = d.description;

CREATE VIEW constants AS
SELECT p.*, d.text AS device, n.text AS name, value
FROM raw_constants c JOIN parts p USING (part)
LEFT JOIN strings d ON d.id = c.device LEFT JOIN strings n ON n.id = c.name;

CREATE VIEW definitions AS
SELECT DISTINCT n.text AS name, t.text AS yaml
FROM raw_definitions d LEFT JOIN strings n ON n.id = d.name LEFT JOIN strings t ON t.id = d.text;

CREATE UNIQUE INDEX raw_series_id ON raw_series(id);

CREATE VIEW readings AS
SELECT r.call, r.series, d.text AS device, n.text AS name, instance, group_id, pass,
  CASE kind WHEN 0 THEN 'cumulative' WHEN 1 THEN 'gauge' ELSE 'peak' END AS kind,
  iif(status = 0, NULL, value) AS raw, enabled_ns, running_ns,
  iif(status = 0 OR (enabled_ns > 0 AND running_ns = 0), NULL,
      iif(type = 0 AND value < 0, value + 18446744073709551616.0, value)
      * iif(scale IN (0, 1), 1, scale)
      * iif(running_ns < enabled_ns AND NOT flags & 4, 1.0 * enabled_ns / running_ns, 1)) AS value,
  u.text AS unit,
  CASE WHEN status = 0 OR (enabled_ns > 0 AND running_ns = 0) THEN 'unavailable'
       WHEN status = 3 THEN 'suspect'
       WHEN status = 2 OR running_ns < enabled_ns THEN 'estimated' ELSE 'measured' END AS status,
  w.text AS reason
FROM (SELECT call, series, value, enabled_ns, running_ns, status, reason FROM raw_readings
      UNION ALL
      SELECT call, period_series, period_value, period_enabled_ns, period_running_ns,
        period_status, period_reason FROM raw_records WHERE kind = 4 AND reading_count) r
JOIN raw_series s ON s.id = r.series
LEFT JOIN strings d ON d.id = s.device LEFT JOIN strings n ON n.id = s.name
LEFT JOIN strings u ON u.id = s.unit LEFT JOIN strings w ON w.id = r.reason;

CREATE VIEW counts AS
SELECT p.*, run, iif(flags & 1, time_ns, NULL) AS time_ns, duration_ns,
  iif(flags & 2, cpu, NULL) AS cpu, iif(flags & 16, pid, NULL) AS pid,
  iif(flags & 16, tid, NULL) AS tid, g.text AS region, v.*, c.text AS command
FROM raw_rows r JOIN parts p USING (part) JOIN readings v USING (call)
LEFT JOIN strings g ON g.id = r.region LEFT JOIN strings c ON c.id = r.command;

CREATE VIEW records AS
SELECT p.*, call, run,
  CASE kind WHEN 1 THEN 'dispatch' WHEN 2 THEN 'copy' WHEN 3 THEN 'span' WHEN 4 THEN 'sample'
            WHEN 8 THEN 'lost' WHEN 9 THEN 'name' WHEN 10 THEN 'wait' WHEN 11 THEN 'call'
            WHEN 12 THEN 'memory' ELSE 'other' END AS kind,
  n.text AS name, d.text AS device, g.text AS region, begin_ns, end_ns,
  iif(end_ns = 0, NULL, end_ns - begin_ns) AS duration_ns, r.id, pid, tid, cpu, queue, grid,
  workgroup, bytes, address, weight, t.text AS detail,
  CASE WHEN flags & 1 THEN 'whole' WHEN flags & 2 THEN 'cut' END AS stack, flags & 4 != 0 AS idle,
  nullif(launch_ns, 0) AS launch_ns
FROM raw_records r JOIN parts p USING (part) LEFT JOIN strings n ON n.id = r.name
LEFT JOIN strings d ON d.id = r.device LEFT JOIN strings g ON g.id = r.region
LEFT JOIN strings t ON t.id = r.detail;

-- The walk is inside a subquery, so that a query for one call walks one stack.
CREATE VIEW raw_frames AS
SELECT call, j.key AS position, l.address, l.function, l.module, l.source, l.path, l.flags
FROM raw_records r CROSS JOIN json_each((
  WITH RECURSIVE walk(caller, location) AS (
    SELECT caller, location FROM raw_stacks WHERE id = r.stack
    UNION ALL SELECT s.caller, s.location FROM walk JOIN raw_stacks s ON s.id = walk.caller)
  SELECT json_group_array(location) FROM walk)) j
CROSS JOIN raw_locations l ON l.id = j.value;

CREATE VIEW frames AS
SELECT call, position AS depth, address, n.text AS function, m.text AS module, s.text AS source,
  p.text AS path, flags & 1 AS inlined
FROM raw_frames f LEFT JOIN strings n ON n.id = f.function LEFT JOIN strings m ON m.id = f.module
LEFT JOIN strings s ON s.id = f.source LEFT JOIN strings p ON p.id = f.path;
