/** Each label in English and in Simplified Chinese. */
const LABELS = {
  title: ["Tenure: profile", "Tenure：性能剖析"],
  cpu: ["CPU time", "CPU 时间"],
  wall: ["Wall time", "挂钟时间"],
  allocation: ["Allocated", "内存分配"],
  locks: ["Blocked on locks", "锁阻塞"],
  samples: ["samples", "个样本"],
  noSamples: ["There are no samples of this kind.", "没有此类样本。"],
  search: ["Search", "搜索"],
  matched: ["matched", "匹配"],
  byLine: ["split by line", "按行拆分"],
  whole: ["Zoom out", "显示全部"],
  hint: ["Callers are above their callees, and width is share. Click a frame to zoom in.", "调用者在上，被调用者在下，宽度表示占比。点击栈帧可放大。"],
  all: ["all", "全部"],
  methods: ["The heaviest methods, each with its heaviest line", "开销最大的方法及其开销最大的行"],
  self: ["self", "自身"],
  total: ["total", "总计"],
  traps: ["Where compiled code keeps giving up", "编译代码反复去优化的位置"],
  times: ["times", "次"],
  interpretedMethods: ["CPU time in the interpreter", "解释器中的 CPU 时间"],
  none: ["None.", "无。"],
  optimized: ["optimized", "优化代码"],
  inlined: ["inlined", "内联"],
  baseline: ["baseline code", "基线代码"],
  interpreted: ["interpreted", "解释执行"],
  native: ["native method", "本地方法"],
  c: ["the VM or a library", "虚拟机或本地库"],
};

/** The recording has its remarks in English, as the profile's text does. A key that ends in a space begins a remark. */
const CHINESE_REMARKS = {
  "under ": "调用自 ",
  "in ": "发生于 ",
  "for ": "等待 ",
  "thread ": "线程 ",
  "not kept: the profile is full": "未保留：剖析数据已满",
  "older frames unknown": "更早的栈帧未知",
  "a path that had never run": "从未执行过的路径",
  "a null": "遇到 null",
  "an index out of range": "下标越界",
  "a failed cast": "类型转换失败",
  "a division by zero": "除以零",
  "an object of a class that was new there": "此处首次出现某个类的对象",
  "an exception": "发生异常",
  "a case that an intrinsic leaves out": "内建函数未涵盖的情形",
  "a class that has been loaded, or is not ready": "有新加载或尚未就绪的类",
  "a guess that has turned out wrong, as about a loop's range": "推测有误，例如对循环范围的推测",
  "the compiler is turned off": "编译器已关闭",
  "its monitorenter and monitorexit may not pair up": "monitorenter 与 monitorexit 可能不配对",
  "it has a breakpoint": "方法中有断点",
  "it is excluded, or too large for the compiler": "方法已被排除，或过大而无法编译",
  "it had been deoptimized, or had not yet left its loop": "已去优化，或尚未离开循环",
  "it had not been compiled yet": "尚未编译",
};

function remarkText(remark) {
  if (language === 0 || !remark) return remark;
  const key = Object.keys(CHINESE_REMARKS).find((each) => (each.endsWith(" ") ? remark.startsWith(each) : remark === each));
  return key ? CHINESE_REMARKS[key] + remark.slice(key.length) : remark;
}
