// The shapes that model.js and stacks.js give to the page's data.

interface Column {
  index: number; flags: number; level: number; isMetric: boolean; inputs: string[];
  name: string; device: string; unit: string; description: string; formula: string;
  threshold: string; advice: string; parent: string;
}

interface Cell { value: number | null; status: string; flags: number }

interface Group { scope: string; columns: Column[]; rows: Row[]; rowCount: number; devices: string[] }

interface Row {
  group: Group; cells: unknown[]; id: string; module: string; host: string; fullName: string;
}

/** Samples of one event, or the waits. */
interface CodeEvent { index: number; name: string; isTime: boolean; total: number }

/** What the flame graph shows. Each event's weights count `scales[event.index]` times. */
interface CodeView { title: string; unit: string; scales: number[] }

interface Weights { event: number; self: number; total: number }
interface Call extends Weights { other: CodeFunction }
interface Line extends Weights { source: string; path: string }

interface CodeFunction {
  name: string; module: string; holder?: CodeFunction; row?: Row;
  weights: Weights[]; callers: Call[]; callees: Call[]; lines: Line[];
}

interface SourceFile { problem: string; changed: number; lines: Map<number, string> }

interface Palette {
  title: string;
  color(node: FlameNode): string;
  legend(view: CodeView): (Node | string)[];
  describe?(row: Row | undefined): string;
}

interface KernelDot { row: Row; intensity: number; rate: number; number: number }
