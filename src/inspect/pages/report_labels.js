/** Each label in English and in Simplified Chinese. */
const LABELS = {
  title: ["Tenure: memory", "Tenure：内存"],
  where: ["Where is the memory?", "内存用在了哪里？"],
  holders: ["What holds it?", "是谁持有这些内存？"],
  parked: ["Where do virtual threads wait?", "虚拟线程在哪里等待？"],
  loaders: ["Why is this class loader alive?", "这个类加载器为什么还存活？"],
  collections: ["Why this collection?", "为什么发生这次垃圾收集？"],
  jars: ["Which jar?", "是哪个 jar？"],
};
