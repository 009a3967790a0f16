{{- $name := include "millrace.qualifiedName" . }}
# A driver runs its author's code with the right to manage pods. This keeps that right to the driver's own executors,
# and to pods that the operator would make too. PodPolicy and HostAccess hold the operator's side of these rules.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}.drivers
  labels: {{- include "millrace.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE, DELETE]}
    {{- with .Values.watchNamespaces }}
    namespaceSelector:
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}]
    {{- end }}
  matchConditions:
    # Whoever has the second verb too has a wildcard, and so has their rights from elsewhere.
    - name: has-the-role-millrace-driver
      expression: >-
        request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':')
        && authorizer.group('millrace.dev').resource('executors').namespace(request.namespace).check('manage').allowed()
        && !authorizer.group('millrace.dev').resource('executors').namespace(request.namespace).check('escalate').allowed()
  variables:
    # Kubernetes puts the pod that a token is bound to into the user's extra fields.
    - name: driver
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/pod-name'].orValue([''])[0]
    - name: driverUid
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/pod-uid'].orValue([''])[0]
    - name: labels
      expression: object.metadata.?labels.orValue({})
    - name: containers
      expression: object.spec.containers + object.spec.?initContainers.orValue([])
    - name: contexts
      expression: >-
        variables.containers.map(c, dyn(c.?securityContext.orValue({}))) + [dyn(object.spec.?securityContext.orValue({}))]
    - name: servers
      expression: "request.namespace == '{{ .Release.Namespace }}' ? ['millrace', 'millrace-query'] : ['millrace-query']"
  validations:
    - message: A driver may change and delete only its own executors.
      reason: Forbidden
      expression: >-
        request.operation == 'CREATE' || oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.uid == variables.driverUid)
    - message: A driver's pods must be its own executors, by their name, their owner and their labels.
      reason: Forbidden
      expression: >-
        request.operation == 'DELETE' || (
          variables.driver != ''
          && object.metadata.name.startsWith(variables.driver + '-exec-')
          && object.metadata.?ownerReferences.orValue([]).map(owner, owner.uid) == [variables.driverUid]
          && variables.labels[?'millrace.dev/role'].orValue('') == 'executor'
          && variables.labels[?'millrace.dev/driver'].orValue('') == variables.driver
          && !('millrace.dev/endpoint' in variables.labels))
    - message: An executor may not have the account or the labels of one of Millrace's servers, or a token for one.
      reason: Forbidden
      expression: >-
        request.operation == 'DELETE' || !(
          object.spec.?serviceAccountName.orValue('') in variables.servers
          || variables.labels[?'app.kubernetes.io/name'].orValue('') in variables.servers
          || object.spec.?volumes.orValue([]).exists(volume, volume.?projected.?sources.orValue([]).exists(source,
            source.?serviceAccountToken.?audience.orValue('') in ['millrace-query', 'millrace-console'])))
    - message: Pipelines are refused in the operator's and Kubernetes' own namespaces, unless the chart's security.allowNamespaces lists them.
      reason: Forbidden
      expression: >-
        request.operation != 'CREATE'
        {{- range .Values.security.allowNamespaces }} || request.namespace == '{{ . }}'{{ end }}
        || !(request.namespace == '{{ .Release.Namespace }}' || request.namespace.startsWith('kube-'))
    {{- if not .Values.security.allowPrivileged }}
    - message: An executor may not be privileged, unless the chart has security.allowPrivileged.
      reason: Forbidden
      expression: >-
        request.operation != 'CREATE' || !(
          object.spec.?hostPID.orValue(false)
          || object.spec.?hostIPC.orValue(false)
          || object.metadata.?annotations.orValue({}).exists(key,
            key.startsWith('container.apparmor.security.beta.kubernetes.io/') && object.metadata.annotations[key] == 'unconfined')
          || variables.contexts.exists(context,
            context.?privileged.orValue(false)
            || context.?windowsOptions.?hostProcess.orValue(false)
            || context.?capabilities.?add.orValue([]).exists(capability, !(capability in [
              'AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'SETFCAP', 'SETGID',
              'SETPCAP', 'SETUID', 'SYS_CHROOT']))
            || context.?procMount.orValue('') == 'Unmasked'
            || context.?seccompProfile.?type.orValue('') == 'Unconfined'
            || context.?appArmorProfile.?type.orValue('') == 'Unconfined'
            || context.?seLinuxOptions.?user.orValue('') != ''
            || context.?seLinuxOptions.?role.orValue('') != ''
            || !(context.?seLinuxOptions.?type.orValue('') in ['', 'container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t'])))
    {{- end }}
    {{- if not .Values.security.allowHostPath }}
    - message: An executor may not have a hostPath volume, unless the chart has security.allowHostPath.
      reason: Forbidden
      expression: request.operation != 'CREATE' || !object.spec.?volumes.orValue([]).exists(volume, has(volume.hostPath))
    {{- end }}
    {{- if not .Values.security.allowHostNetwork }}
    - message: An executor may not use the node's network or ports, unless the chart has security.allowHostNetwork.
      reason: Forbidden
      expression: >-
        request.operation != 'CREATE' || !(
          object.spec.?hostNetwork.orValue(false)
          || variables.containers.exists(c, c.?ports.orValue([]).exists(port, port.?hostPort.orValue(0) != 0)))
    {{- end }}
---
# A pod may mount any Secret of its namespace, and Kubernetes fills one of this type with its account's token.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}.tokens
  labels: {{- include "millrace.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: holds-a-token
      expression: object.?type.orValue('') == 'kubernetes.io/service-account-token'
  variables:
    - name: account
      expression: object.metadata.?annotations[?'kubernetes.io/service-account.name'].orValue('')
  validations:
    - message: No Secret may hold the token of one of Millrace's servers.
      reason: Forbidden
      expression: variables.account != 'millrace-query' && !(variables.account == 'millrace' && request.namespace == '{{ .Release.Namespace }}')
{{- range list "drivers" "tokens" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}.{{ . }}
  labels: {{- include "millrace.labels" $ | nindent 4 }}
spec:
  policyName: {{ $name }}.{{ . }}
  validationActions: [Deny]
{{- end }}
