apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: "@state@/pki/ca.crt"}}
containerRuntimeEndpoint: "unix://@state@/containerd.sock"
podLogsDir: "@state@/log/pods"
volumePluginDir: "@state@/volume-plugins"
clusterDNS: ["@node_ip@"]
clusterDomain: cluster.local
resolvConf: ""
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
# With no cgroups for pods, the kubelet of 1.34 can crash in its resize code when a pod is deleted.
featureGates: {KubeletInUserNamespace: true, InPlacePodVerticalScaling: false}
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 0%, imagefs.available: 0%}
