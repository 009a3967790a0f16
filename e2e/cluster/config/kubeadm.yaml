apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: "@node_ip@"}
nodeRegistration: {name: node, criSocket: "unix://@state@/containerd.sock"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.0
certificatesDir: "@state@/pki"
networking: {serviceSubnet: "@service_cidr@"}
