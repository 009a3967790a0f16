apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: lake}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
